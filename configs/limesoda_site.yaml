# Taking a library to a field, rehearsed on five farms that are fully analysed: a third of each is
# held out, and 20 of the other soils are chosen for the lab.
# Run `soilspec fetch geeves` and `soilspec fetch limesoda` first.
about: "Real soils: LimeSoDa (Schmidinger et al. 2025), with the library of Geeves et al. (1994)."
targets: [carbon, clay]
units: "%"
split: {validation: 0.333, site: 20, repeats: 5}
model: auto
runs:
  - name: SL.125
    datasets:
      library: &library {path: ../data/geeves/library.csv.gz, unit: reflectance, columns: {carbon: total_carbon}}
      site: {path: ../data/limesoda/SL.125.csv.gz, unit: percent, trust: lab_units}
  - name: SSP.460
    datasets:
      library: *library
      site: {path: ../data/limesoda/SSP.460.csv.gz, unit: percent, trust: lab_units}
  - name: MG.44
    datasets:
      library: *library
      site: {path: ../data/limesoda/MG.44.csv.gz, unit: percent, trust: lab_units}
  - name: SP.231
    datasets:
      library: *library
      site: {path: ../data/limesoda/SP.231.csv.gz, unit: percent, trust: lab_units}
  - name: RP.62
    datasets:
      library: *library
      site: {path: ../data/limesoda/RP.62.csv.gz, unit: percent, trust: lab_units}
