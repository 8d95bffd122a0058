# The Honghu paper's benchmark: PLS trained and tested on dry scans.
# The data is simulated. To use the paper's own, change the paths here and in
# honghu_p1_mbl.yaml; the other Honghu configs extend this one.
name: honghu_dry_pls
seed: 0
datasets:
  library: {path: ../data_samples/honghu/library.csv.gz, unit: reflectance}
  calibration:
    rewetted: {path: ../data_samples/honghu/rewetted.csv.gz, unit: reflectance}
    field: {path: ../data_samples/honghu/field_pairs.csv.gz, unit: reflectance}
  validation: {path: ../data_samples/honghu/validation.csv.gz, unit: reflectance}
targets: [soc]
units: "%"
bounds: none  # the paper's predictions may be negative
preprocessing:
  - savgol: {window_nm: 11, order: 2}
  - trim: [400, 2400]
  - resample: {step_nm: 10}
model: {type: pls, components: {from: 1, to: 40}, cv: loo}
train_on: dry
test_on: dry
simulator_input: true
