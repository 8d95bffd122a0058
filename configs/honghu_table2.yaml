# Table 2 of the Honghu paper, on simulated data. `published` holds the paper's own figures, which
# come from other data and are shown for comparison only.
extends: honghu_none_pls.yaml
table: honghu
runs:
  - name: pls_dry
    simulator_input: true
    test_on: dry
    published: {soc: {components: 26, r2: 0.69, rmse: 0.1638, rpiq: 2.7, bias: 0}}
  - name: pls_none
    simulator_input: true
    published: {soc: {components: 31, r2: 0.02, rmse: 1.0268, rpiq: 0.43, bias: 0.8884}}
  - name: pls_p1
    correction: {type: epo, source: rewetted, dimensions: wilks}
    published: {soc: {components: 33, r2: 0.56, rmse: 0.1951, rpiq: 2.27, bias: 0}}
  - name: pls_p2
    correction: {type: epo, source: field, dimensions: wilks}
    published: {soc: {components: 30, r2: 0.57, rmse: 0.1918, rpiq: 2.31, bias: 0}}
  - name: mbl_dry
    model: &mbl {type: mbl, neighbours: {from: 120, to: 810, step: 30}, distance_predictors: true}
    test_on: dry
    published: {soc: {neighbours: 540, r2: 0.73, rmse: 0.1519, rpiq: 2.91, bias: 0.0047}}
  - name: mbl_none
    model: *mbl
    published: {soc: {neighbours: 180, r2: 0.06, rmse: 0.3538, rpiq: 1.25, bias: -0.0794}}
  - name: mbl_p1
    model: *mbl
    correction: {type: epo, source: rewetted, dimensions: wilks}
    published: {soc: {neighbours: 600, r2: 0.65, rmse: 0.175, rpiq: 2.53, bias: -0.004}}
  - name: mbl_p2
    model: *mbl
    correction: {type: epo, source: field, dimensions: wilks}
    published: {soc: {neighbours: 660, r2: 0.69, rmse: 0.1628, rpiq: 2.72, bias: 0}}
findings:
  - {claim: Moisture ruins a dry PLS model, better: pls_dry, than: pls_none, times: 1.5}
  - {claim: Moisture ruins a dry MBL model, better: mbl_dry, than: mbl_none, times: 1.5}
  - {claim: EPO (P1) recovers most of the loss for PLS, better: pls_p1, than: pls_none, towards: pls_dry}
  - {claim: EPO (P1) recovers most of the loss for MBL, better: mbl_p1, than: mbl_none, towards: mbl_dry}
  - {claim: P2 beats P1 for PLS, better: pls_p2, than: pls_p1}
  - {claim: P2 beats P1 for MBL, better: mbl_p2, than: mbl_p1}
  - {claim: MBL beats PLS on dry scans, better: mbl_dry, than: pls_dry}
  - {claim: MBL beats PLS with no correction, better: mbl_none, than: pls_none}
  - {claim: MBL beats PLS after P1, better: mbl_p1, than: pls_p1}
  - {claim: MBL beats PLS after P2, better: mbl_p2, than: pls_p2}
  - {claim: The important wavelengths stay put under P1, same_vip: [pls_dry, pls_p1]}
  - {claim: The important wavelengths stay put under P2, same_vip: [pls_dry, pls_p2]}
