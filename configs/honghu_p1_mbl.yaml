# The Honghu paper's recommendation: EPO from soils rewetted in the lab (P1), then memory-based
# learning. The data is simulated. Copy this file and change the paths to start your own.
name: honghu_p1_mbl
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
correction: {type: epo, source: rewetted, dimensions: wilks}
model: {type: mbl, neighbours: {from: 120, to: 810, step: 30}, distance_predictors: true}
train_on: dry
test_on: moist
