# The Veris paper's model: EPO, then the Bayesian Lasso on PLS scores, from raw probe scans.
# The data is simulated. Unlike the paper, nothing here is chosen on the test set.
seed: 0
datasets:
  library: &horizons
    - path: ../data_samples/veris/dry.csv.gz
      unit: absorbance
      lab: ../data_samples/veris/horizons.csv
    - path: ../data_samples/veris/probe.csv.gz
      unit: absorbance
      horizons: ../data_samples/veris/horizons.csv
  calibration: {pairs: *horizons}
  validation: *horizons
# Add `by: profile` to keep profiles whole, or `repeats: 11` for the paper's ten further splits.
split: {validation: 200, calibration: 200}
targets: [soc, tn, clay, silt, sand]
units: "%"
bounds: none  # the paper's predictions may be negative
preprocessing:
  - trim: [500, 2202]
  - absorbance
  - snv
correction: {type: epo, source: pairs, dimensions: {from: 1, to: 10}}
model:
  type: bayesian_lasso
  components: {from: 2, to: 50}
  transform: {clay: logit, silt: logit, sand: logit}
