# Every score here is Paper 1's own claim, as printed; docs/models.md lists its errata. There are no weights.
Collections:
  - Name: UAV comparison detectors
    Paper:
      Title: "Paper 1: Xu, Zeng, An and Li, Opto-Electronic Engineering 53(1), 250204, 2026"

Models:
  - Name: faster_rcnn_r50_visdrone
    In Collection: UAV comparison detectors
    Config: configs/baselines/faster_rcnn_r50_visdrone.py
    Metadata: {Parameters: 41394306, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 5; not our result)
        Metrics: {Paper P: 44.7, Paper R: 33.0, Paper mAP50: 28.8}
  - Name: retinanet_r50_visdrone
    In Collection: UAV comparison detectors
    Config: configs/baselines/retinanet_r50_visdrone.py
    Metadata: {Parameters: 36516542, Training Data: VisDrone2019-DET}
  - Name: ssd_visdrone
    In Collection: UAV comparison detectors
    Config: configs/baselines/ssd_visdrone.py
    Metadata: {Parameters: 25484380, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 5; not our result)
        Metrics: {Paper P: 36.8, Paper R: 26.8, Paper mAP50: 22.9}
  - Name: yolov3_visdrone
    In Collection: UAV comparison detectors
    Config: configs/baselines/yolov3_visdrone.py
    Metadata: {Parameters: 61572199, Training Data: VisDrone2019-DET}
  - Name: yolov5n_visdrone
    In Collection: UAV comparison detectors
    Config: configs/baselines/yolov5n_visdrone.py
    Metadata: {Parameters: 1777447, Training Data: VisDrone2019-DET}
  - Name: yolov5s_visdrone
    In Collection: UAV comparison detectors
    Config: configs/baselines/yolov5s_visdrone.py
    Metadata: {Parameters: 7046599, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 5; not our result)
        Metrics: {Paper P: 43.6, Paper R: 32.9, Paper mAP50: 32.6}
  - Name: yolov6m_visdrone
    In Collection: UAV comparison detectors
    Config: configs/baselines/yolov6m_visdrone.py
    Metadata: {Parameters: 37079874, Training Data: VisDrone2019-DET}
  - Name: yolov6s_visdrone
    In Collection: UAV comparison detectors
    Config: configs/baselines/yolov6s_visdrone.py
    Metadata: {Parameters: 18837418, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 5; not our result)
        Metrics: {Paper P: 45.3, Paper R: 38.2, Paper mAP50: 34.9}
  - Name: yolov7_tiny_visdrone
    In Collection: UAV comparison detectors
    Config: configs/baselines/yolov7_tiny_visdrone.py
    Metadata: {Parameters: 6039342, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 5; not our result)
        Metrics: {Paper P: 48.2, Paper R: 34.1, Paper mAP50: 36.7}
  - Name: yolov8n_stock_pipeline_visdrone
    In Collection: UAV comparison detectors
    Config: configs/baselines/yolov8n_stock_pipeline_visdrone.py
    Metadata: {Parameters: 3012782, Training Data: VisDrone2019-DET}
  - Name: yolox_s_visdrone
    In Collection: UAV comparison detectors
    Config: configs/baselines/yolox_s_visdrone.py
    Metadata: {Parameters: 8941165, Training Data: VisDrone2019-DET}
