# A dry PLS model meets field-moist scans, with no correction. Simulated data.
extends: honghu_dry_pls.yaml
test_on: moist
simulator_input: true
