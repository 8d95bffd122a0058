# Calibrating a library: seven real farms, on the benchmark's own folds.
# Run `soilspec fetch limesoda` first.
about: "Real soils: LimeSoDa (Schmidinger et al. 2025), CC BY-SA 4.0."
targets: [carbon, ph, clay]
units: {carbon: "%", ph: pH, clay: "%"}
split: {folds: fold}
model: auto
runs:
  - {name: SL.125, datasets: {library: {path: ../data/limesoda/SL.125.csv.gz, unit: percent}}}
  - {name: SSP.460, datasets: {library: {path: ../data/limesoda/SSP.460.csv.gz, unit: percent}}}
  - {name: MG.44, datasets: {library: {path: ../data/limesoda/MG.44.csv.gz, unit: percent}}}
  - {name: SP.231, datasets: {library: {path: ../data/limesoda/SP.231.csv.gz, unit: percent}}}
  - {name: RP.62, datasets: {library: {path: ../data/limesoda/RP.62.csv.gz, unit: percent}}}
  - {name: NRW.115, datasets: {library: {path: ../data/limesoda/NRW.115.csv.gz, unit: percent}}}
  - {name: H.138, datasets: {library: {path: ../data/limesoda/H.138.csv.gz, unit: percent}}}
