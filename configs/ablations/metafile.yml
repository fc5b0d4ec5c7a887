# Every score here is Paper 1's own claim, as printed; docs/models.md lists its errata. There are no weights.
Collections:
  - Name: UAV-YOLOv8 ablations
    Paper:
      Title: "Paper 1: Xu, Zeng, An and Li, Opto-Electronic Engineering 53(1), 250204, 2026"

Models:
  - Name: aifi_yolov8n_visdrone
    In Collection: UAV-YOLOv8 ablations
    Config: configs/ablations/aifi_yolov8n_visdrone.py
    Metadata: {Parameters: 2940014, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 3; not our result)
        Metrics: {Paper P: 45.1, Paper R: 33.7, Paper mAP50: 34.0}
  - Name: bra_yolov8n_visdrone
    In Collection: UAV-YOLOv8 ablations
    Config: configs/ablations/bra_yolov8n_visdrone.py
    Metadata: {Parameters: 3278510, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 3; not our result)
        Metrics: {Paper P: 44.4, Paper R: 33.9, Paper mAP50: 34.0}
  - Name: cbam_yolov8n_visdrone
    In Collection: UAV-YOLOv8 ablations
    Config: configs/ablations/cbam_yolov8n_visdrone.py
    Metadata: {Parameters: 3016684, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 4; not our result)
        Metrics: {Paper P: 44.5, Paper R: 33.0, Paper mAP50: 33.4}
  - Name: cpca_yolov8n_visdrone
    In Collection: UAV-YOLOv8 ablations
    Config: configs/ablations/cpca_yolov8n_visdrone.py
    Metadata: {Parameters: 3139822, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 3; not our result)
        Metrics: {Paper P: 45.3, Paper R: 33.6, Paper mAP50: 34.3}
  - Name: darfcb_only_yolov8n_visdrone
    In Collection: UAV-YOLOv8 ablations
    Config: configs/ablations/darfcb_only_yolov8n_visdrone.py
    Metadata: {Parameters: 3044886, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 2; not our result)
        Metrics: {Paper P: 47.6, Paper R: 34.0, Paper mAP50: 35.1, Paper mAP50-95: 19.7}
  - Name: dcnv2_yolov8n_visdrone
    In Collection: UAV-YOLOv8 ablations
    Config: configs/ablations/dcnv2_yolov8n_visdrone.py
    Metadata: {Parameters: 3075044, Training Data: VisDrone2019-DET}
  - Name: dyhead_yolov8n_visdrone
    In Collection: UAV-YOLOv8 ablations
    Config: configs/ablations/dyhead_yolov8n_visdrone.py
    Metadata: {Parameters: 3492586, Training Data: VisDrone2019-DET}
  - Name: fasternet_darfcb_yolov8n_visdrone
    In Collection: UAV-YOLOv8 ablations
    Config: configs/ablations/fasternet_darfcb_yolov8n_visdrone.py
    Metadata: {Parameters: 4209242, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 2; not our result)
        Metrics: {Paper P: 49.2, Paper R: 35.0, Paper mAP50: 37.6, Paper mAP50-95: 21.2}
  - Name: fasternet_triplet_yolov8n_visdrone
    In Collection: UAV-YOLOv8 ablations
    Config: configs/ablations/fasternet_triplet_yolov8n_visdrone.py
    Metadata: {Parameters: 4177438, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 2; not our result)
        Metrics: {Paper P: 48.2, Paper R: 34.1, Paper mAP50: 36.1, Paper mAP50-95: 21.6}
  - Name: fasternet_yolov8n_visdrone
    In Collection: UAV-YOLOv8 ablations
    Config: configs/ablations/fasternet_yolov8n_visdrone.py
    Metadata: {Parameters: 4177138, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 2; not our result)
        Metrics: {Paper P: 47.6, Paper R: 37.5, Paper mAP50: 37.8, Paper mAP50-95: 22.3}
  - Name: irmb_yolov8n_visdrone
    In Collection: UAV-YOLOv8 ablations
    Config: configs/ablations/irmb_yolov8n_visdrone.py
    Metadata: {Parameters: 2657262, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 4; not our result)
        Metrics: {Paper P: 43.4, Paper R: 32.5, Paper mAP50: 32.5}
  - Name: mlca_yolov8n_visdrone
    In Collection: UAV-YOLOv8 ablations
    Config: configs/ablations/mlca_yolov8n_visdrone.py
    Metadata: {Parameters: 3012810, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 4; not our result)
        Metrics: {Paper P: 45.8, Paper R: 33.6, Paper mAP50: 34.5}
  - Name: mpca_yolov8n_visdrone
    In Collection: UAV-YOLOv8 ablations
    Config: configs/ablations/mpca_yolov8n_visdrone.py
    Metadata: {Parameters: 3341998, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 3; not our result)
        Metrics: {Paper P: 45.6, Paper R: 34.2, Paper mAP50: 34.3}
  - Name: msblock_yolov8n_visdrone
    In Collection: UAV-YOLOv8 ablations
    Config: configs/ablations/msblock_yolov8n_visdrone.py
    Metadata: {Parameters: 2895950, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 4; not our result)
        Metrics: {Paper P: 44.7, Paper R: 33.7, Paper mAP50: 33.9}
  - Name: rfaconv_yolov8n_visdrone
    In Collection: UAV-YOLOv8 ablations
    Config: configs/ablations/rfaconv_yolov8n_visdrone.py
    Metadata: {Parameters: 3043886, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 4; not our result)
        Metrics: {Paper P: 44.7, Paper R: 33.4, Paper mAP50: 33.1}
  - Name: sppf_lska_yolov8n_visdrone
    In Collection: UAV-YOLOv8 ablations
    Config: configs/ablations/sppf_lska_yolov8n_visdrone.py
    Metadata: {Parameters: 3285678, Training Data: VisDrone2019-DET}
  - Name: triplet_darfcb_yolov8n_visdrone
    In Collection: UAV-YOLOv8 ablations
    Config: configs/ablations/triplet_darfcb_yolov8n_visdrone.py
    Metadata: {Parameters: 3045186, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 2; not our result)
        Metrics: {Paper P: 47.8, Paper R: 35.2, Paper mAP50: 36.8, Paper mAP50-95: 21.9}
  - Name: triplet_yolov8n_visdrone
    In Collection: UAV-YOLOv8 ablations
    Config: configs/ablations/triplet_yolov8n_visdrone.py
    Metadata: {Parameters: 3013082, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 2; not our result)
        Metrics: {Paper P: 47.8, Paper R: 35.0, Paper mAP50: 36.4, Paper mAP50-95: 21.5}
  - Name: wiou_yolov8n_visdrone
    In Collection: UAV-YOLOv8 ablations
    Config: configs/ablations/wiou_yolov8n_visdrone.py
    Metadata: {Parameters: 3012782, Training Data: VisDrone2019-DET}
