Import:
  - configs/metafile.yml
  - configs/ablations/metafile.yml
  - configs/baselines/metafile.yml
