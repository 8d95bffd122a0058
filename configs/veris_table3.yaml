# Table 3 of the Veris paper, on simulated data. As in the paper, EPO dimensions and the Lasso's
# components are chosen on the test set; "honest" is the RMSE where they are not. `published` holds
# the paper's own figures, which come from other data and are shown for comparison only.
extends: veris_epo_bl.yaml
correction: none
tune_on: validation
table: veris
model: {type: pls, components: {from: 1, to: 50}, cv: 10, rule: one_se}
runs:
  - name: pls_dry
    simulator_input: true
    test_on: dry
    published:
      soc: {components: 14, epo_dimensions: 0, rmse: 0.188, r2: 0.82, bias: 0.01, slope: 0.86}
      tn: {components: 13, epo_dimensions: 0, rmse: 0.017, r2: 0.81, bias: 0.00, slope: 0.81}
      clay: {components: 11, epo_dimensions: 0, rmse: 6.281, r2: 0.81, bias: 0.11, slope: 0.84}
      silt: {components: 14, epo_dimensions: 0, rmse: 11.214, r2: 0.68, bias: 0.30, slope: 0.69}
      sand: {components: 18, epo_dimensions: 0, rmse: 13.081, r2: 0.77, bias: -0.08, slope: 0.85}
  - name: pls_none
    simulator_input: true
    published:
      soc: {components: 14, epo_dimensions: 0, rmse: 0.960, r2: 0.23, bias: 0.52, slope: 1.00}
      tn: {components: 14, epo_dimensions: 0, rmse: 0.068, r2: 0.20, bias: 0.02, slope: 0.81}
      clay: {components: 11, epo_dimensions: 0, rmse: 44.539, r2: 0.03, bias: -36.26, slope: -0.23}
      silt: {components: 14, epo_dimensions: 0, rmse: 159.498, r2: 0.08, bias: -156.88, slope: 0.79}
      sand: {components: 17, epo_dimensions: 0, rmse: 155.874, r2: 0.23, bias: -79.94, slope: 2.04}
  - name: pls_moist
    train_on: moist
    published:
      soc: {components: 14, epo_dimensions: 0, rmse: 0.265, r2: 0.64, bias: -0.01, slope: 0.69}
      tn: {components: 12, epo_dimensions: 0, rmse: 0.024, r2: 0.63, bias: 0.00, slope: 0.67}
      clay: {components: 11, epo_dimensions: 0, rmse: 8.388, r2: 0.66, bias: -0.61, slope: 0.69}
      silt: {components: 13, epo_dimensions: 0, rmse: 11.964, r2: 0.63, bias: -0.40, slope: 0.64}
      sand: {components: 13, epo_dimensions: 0, rmse: 12.069, r2: 0.75, bias: 0.59, slope: 0.75}
  - name: epo_pls
    correction: &epo {type: epo, source: pairs, dimensions: {from: 1, to: 10}}
    published:
      soc: {components: 12, epo_dimensions: 6, rmse: 0.327, r2: 0.46, bias: -0.01, slope: 0.49}
      tn: {components: 10, epo_dimensions: 6, rmse: 0.032, r2: 0.34, bias: 0.00, slope: 0.43}
      clay: {components: 12, epo_dimensions: 9, rmse: 10.597, r2: 0.49, bias: -0.73, slope: 0.60}
      silt: {components: 6, epo_dimensions: 10, rmse: 15.013, r2: 0.42, bias: -0.97, slope: 0.43}
      sand: {components: 9, epo_dimensions: 10, rmse: 19.899, r2: 0.54, bias: 0.25, slope: 0.74}
  - name: epo_pls_moist
    correction: *epo
    train_on: moist
    published:
      soc: {components: 9, epo_dimensions: 7, rmse: 0.262, r2: 0.65, bias: 0.01, slope: 0.69}
      tn: {components: 8, epo_dimensions: 6, rmse: 0.024, r2: 0.63, bias: 0.00, slope: 0.68}
      clay: {components: 8, epo_dimensions: 6, rmse: 7.775, r2: 0.71, bias: -0.28, slope: 0.72}
      silt: {components: 12, epo_dimensions: 1, rmse: 11.908, r2: 0.63, bias: -0.25, slope: 0.65}
      sand: {components: 15, epo_dimensions: 1, rmse: 14.289, r2: 0.72, bias: 0.48, slope: 0.73}
  - name: epo_pls_bl
    correction: *epo
    model: &lasso
      type: bayesian_lasso
      components: {from: 2, to: 50}
      transform: {clay: logit, silt: logit, sand: logit}
    published:
      soc: {components: 13, epo_dimensions: 6, rmse: 0.316, r2: 0.49, bias: -0.01, slope: 0.54}
      tn: {components: 4, epo_dimensions: 3, rmse: 0.029, r2: 0.52, bias: 0.00, slope: 0.34}
      clay: {components: 16, epo_dimensions: 8, rmse: 9.594, r2: 0.63, bias: -2.98, slope: 0.76}
      silt: {components: 5, epo_dimensions: 8, rmse: 14.433, r2: 0.47, bias: -1.39, slope: 0.46}
      sand: {components: 6, epo_dimensions: 10, rmse: 17.855, r2: 0.58, bias: -1.21, slope: 0.68}
  - name: epo_pls_bl_c
    correction: *epo
    model: {<<: *lasso, covariates: [field_class]}
    published:
      soc: {components: 3, epo_dimensions: 5, rmse: 0.310, r2: 0.55, bias: 0.03, slope: 0.41}
      tn: {components: 3, epo_dimensions: 5, rmse: 0.027, r2: 0.53, bias: 0.00, slope: 0.44}
      clay: {components: 3, epo_dimensions: 10, rmse: 9.048, r2: 0.61, bias: -0.38, slope: 0.62}
      silt: {components: 5, epo_dimensions: 8, rmse: 13.496, r2: 0.53, bias: -0.30, slope: 0.56}
      sand: {components: 4, epo_dimensions: 10, rmse: 16.197, r2: 0.66, bias: -2.82, slope: 0.63}
findings:
  - {claim: Moisture ruins a dry model, better: pls_dry, than: pls_none, times: 1.5}
  - {claim: EPO recovers most of the loss, better: epo_pls, than: pls_none, towards: pls_dry}
  - {claim: The Lasso helps, better: epo_pls_bl, than: epo_pls}
  - {claim: The covariate helps, better: epo_pls_bl_c, than: epo_pls_bl}
