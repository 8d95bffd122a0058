# The Veris paper's Table 3 on real soils. Run `soilspec fetch geeves` first.
# These soils have no field class, so there is no row with a covariate.
about: "Real soils: Geeves et al. (1994), with rewetted scans by Minasny et al. (2011)."
datasets:
  library: {path: ../data/geeves/library.csv.gz, unit: reflectance}
  calibration:
    pairs: &pairs {path: ../data/geeves/pairs.csv.gz, unit: absorbance}
  validation: *pairs
split: {validation: 50, calibration: 50, repeats: 3}
targets: [total_carbon, clay, silt, sand]
units: "%"
bounds: none  # the paper's predictions may be negative
preprocessing:
  - absorbance
  - savgol: {window_nm: 11, order: 2}
  - trim: [500, 2202]
  - resample: {step_nm: 6}
  - snv
test_on: wet
tune_on: validation
table: veris
model: {type: pls, components: {from: 1, to: 50}, cv: 10, rule: one_se}
runs:
  - name: pls_dry
    test_on: dry
  - name: pls_none
  - name: pls_moist
    train_on: wet
    datasets: &moist  # only 100 soils have moist scans, so the 50 not tested train and calibrate
      library: *pairs
      calibration: {pairs: *pairs}
      validation: *pairs
    split: &rest {validation: 50, repeats: 3}
  - name: epo_pls
    correction: &epo {type: epo, source: pairs, dimensions: {from: 1, to: 10}}
  - name: epo_pls_moist
    correction: *epo
    train_on: wet
    datasets: *moist
    split: *rest
  - name: epo_pls_bl
    correction: *epo
    model: &lasso
      type: bayesian_lasso
      components: {from: 2, to: 50}
      transform: {clay: logit, silt: logit, sand: logit}
findings:
  - {claim: Moisture ruins a dry model, better: pls_dry, than: pls_none, times: 1.5}
  - {claim: EPO recovers most of the loss, better: epo_pls, than: pls_none, towards: pls_dry}
  - {claim: The Lasso helps, better: epo_pls_bl, than: epo_pls}
