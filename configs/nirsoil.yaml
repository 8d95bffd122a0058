# The Chimiométrie 2006 challenge, on its own split. Run `soilspec fetch nirsoil` first.
about: "Real soils: NIRsoil (Fernández Pierna and Dardenne 2008)."
datasets:
  library: {path: ../data/nirsoil/train.csv.gz, unit: absorbance}
  validation: {path: ../data/nirsoil/test.csv.gz, unit: absorbance}
targets: [Nt, Ciso, CEC]
units: {Nt: g/kg, Ciso: "%", CEC: meq/100 g}
preprocessing: [absorbance]
runs:
  - {name: pls, model: pls}
  - {name: auto, model: auto}
