# The Honghu paper's Table 2 on real soils. Run `soilspec fetch geeves` first.
# There is one calibration set, rewetted in the lab, so there are no P2 rows.
about: >-
  Real soils: Geeves et al. (1994), with rewetted scans by Minasny et al. (2011). The validation
  soils' dry scans differ systematically from the library's, which biases even the dry rows.
datasets:
  library: {path: ../data/geeves/library.csv.gz, unit: reflectance}
  calibration:
    rewetted: &pairs {path: ../data/geeves/pairs.csv.gz, unit: absorbance}
  validation: *pairs
# The 100 rewetted soils are among the library's 391, so the split takes them out of it.
split: {validation: 50, calibration: 50, repeats: 10}
targets: [total_carbon]
units: "%"
bounds: none  # the paper's predictions may be negative
preprocessing:
  - savgol: {window_nm: 11, order: 2}
  - trim: [400, 2400]
  - resample: {step_nm: 10}
model: {type: pls, components: {from: 1, to: 40}, cv: loo}
test_on: wet
table: honghu
runs:
  - {name: pls_dry, test_on: dry}
  - {name: pls_none}
  - name: pls_p1
    correction: &p1 {type: epo, source: rewetted, dimensions: wilks}
  - name: mbl_dry
    model: &mbl {type: mbl, neighbours: {from: 120, to: 270, step: 30}, distance_predictors: true}
    test_on: dry
  - {name: mbl_none, model: *mbl}
  - {name: mbl_p1, model: *mbl, correction: *p1}
  - {name: auto, model: {type: auto, source: rewetted}}  # ours, for comparison
findings:
  - {claim: Moisture ruins a dry PLS model, better: pls_dry, than: pls_none, times: 1.5}
  - {claim: Moisture ruins a dry MBL model, better: mbl_dry, than: mbl_none, times: 1.5}
  - {claim: EPO (P1) recovers most of the loss for PLS, better: pls_p1, than: pls_none, towards: pls_dry}
  - {claim: EPO (P1) recovers most of the loss for MBL, better: mbl_p1, than: mbl_none, towards: mbl_dry}
  - {claim: MBL beats PLS on dry scans, better: mbl_dry, than: pls_dry}
  - {claim: MBL beats PLS with no correction, better: mbl_none, than: pls_none}
  - {claim: MBL beats PLS after P1, better: mbl_p1, than: pls_p1}
  - {claim: The important wavelengths stay put under P1, same_vip: [pls_dry, pls_p1]}
