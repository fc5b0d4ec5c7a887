# Scores named "Paper" are Paper 1's own claims, as printed; docs/models.md lists its errata.
Collections:
  - Name: UAV-YOLOv8
    Paper:
      Title: "Paper 1: Xu, Zeng, An and Li, Opto-Electronic Engineering 53(1), 250204, 2026"
  - Name: Aerial-YOLO
    README: docs/aerial.md

Models:
  - Name: aerial_yolo_n_visdrone
    In Collection: Aerial-YOLO
    Config: configs/aerial_yolo_n_visdrone.py
    Metadata: {Parameters: 489660, Training Data: VisDrone2019-DET}
  - Name: aerial_yolo_n_long_visdrone
    In Collection: Aerial-YOLO
    Config: configs/aerial_yolo_n_long_visdrone.py
    Weights: aerial_yolo_n # In the package. CC BY-NC-SA 3.0: not for commercial use.
    README: docs/weights.md
    Metadata:
      Parameters: 489660
      Training Data: visdrone-mini, 507 images of VisDrone2019-DET by the AISKYEYE team, Tianjin University
    Results:
      - Task: Object Detection
        Dataset: visdrone-mini val (96 images; not comparable with published VisDrone figures)
        Metrics: {visdrone AP50: 39.5, visdrone AP: 19.1, coco AP50: 31.9, coco AP: 15.7, yolo AP50: 32.0, yolo AP: 15.8}
  - Name: aerial_yolo_s_visdrone
    In Collection: Aerial-YOLO
    Config: configs/aerial_yolo_s_visdrone.py
    Metadata: {Parameters: 1945436, Training Data: VisDrone2019-DET}
  - Name: yolov8n_fast_visdrone
    In Collection: Aerial-YOLO
    Config: configs/fast_recipe/yolov8n_fast_visdrone.py
    Metadata: {Parameters: 3012782, Training Data: VisDrone2019-DET}
  - Name: fasternet_yolov8n_fast_visdrone
    In Collection: Aerial-YOLO
    Config: configs/fast_recipe/fasternet_yolov8n_fast_visdrone.py
    Metadata: {Parameters: 4177138, Training Data: VisDrone2019-DET}
  - Name: triplet_yolov8n_fast_visdrone
    In Collection: Aerial-YOLO
    Config: configs/fast_recipe/triplet_yolov8n_fast_visdrone.py
    Metadata: {Parameters: 3013082, Training Data: VisDrone2019-DET}
  - Name: darfcb_only_yolov8n_fast_visdrone
    In Collection: Aerial-YOLO
    Config: configs/fast_recipe/darfcb_only_yolov8n_fast_visdrone.py
    Metadata: {Parameters: 3044886, Training Data: VisDrone2019-DET}
  - Name: darfcb_yolov8n_fast_visdrone
    In Collection: Aerial-YOLO
    Config: configs/fast_recipe/darfcb_yolov8n_fast_visdrone.py
    Metadata: {Parameters: 4209542, Training Data: VisDrone2019-DET}
  - Name: improve_yolov8n_fast_visdrone
    In Collection: Aerial-YOLO
    Config: configs/fast_recipe/improve_yolov8n_fast_visdrone.py
    Metadata: {Parameters: 3827744, Training Data: VisDrone2019-DET}
  - Name: darfcb_yolov8n_visdrone
    In Collection: UAV-YOLOv8
    Config: configs/darfcb_yolov8n_visdrone.py
    Metadata: {Parameters: 4209542, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 2; not our result)
        Metrics: {Paper P: 51.7, Paper R: 37.9, Paper mAP50: 39.3, Paper mAP50-95: 24.3}
  - Name: improve_yolov8n_visdrone
    In Collection: UAV-YOLOv8
    Config: configs/improve_yolov8n_visdrone.py
    Metadata: {Parameters: 3827744, Training Data: VisDrone2019-DET}
  - Name: improve_yolov8n_mapsai
    In Collection: UAV-YOLOv8
    Config: configs/mapsai/improve_yolov8n_mapsai.py
    Metadata: {Parameters: 3827549, Training Data: Mapsai}
  - Name: yolov8n_mapsai
    In Collection: UAV-YOLOv8
    Config: configs/mapsai/yolov8n_mapsai.py
    Metadata: {Parameters: 3012587, Training Data: Mapsai}
  - Name: darfcb_yolov8n_voc
    In Collection: UAV-YOLOv8
    Config: configs/voc/darfcb_yolov8n_voc.py
    Metadata: {Parameters: 4211492, Training Data: PASCAL VOC}
    Results:
      - Task: Object Detection
        Dataset: PASCAL VOC (as reported in Paper 1, table 7; not our result)
        Metrics: {Paper P: 83.4, Paper R: 76.8, Paper mAP50: 84.3}
  - Name: yolov8n_voc
    In Collection: UAV-YOLOv8
    Config: configs/voc/yolov8n_voc.py
    Metadata: {Parameters: 3014732, Training Data: PASCAL VOC}
    Results:
      - Task: Object Detection
        Dataset: PASCAL VOC (as reported in Paper 1, table 7; not our result)
        Metrics: {Paper P: 81.8, Paper R: 76.2, Paper mAP50: 81.9}
  - Name: darfcb_yolov8n_widerperson
    In Collection: UAV-YOLOv8
    Config: configs/widerperson/darfcb_yolov8n_widerperson.py
    Metadata: {Parameters: 4208177, Training Data: WiderPerson}
    Results:
      - Task: Object Detection
        Dataset: WiderPerson (as reported in Paper 1, table 7; not our result)
        Metrics: {Paper P: 87.0, Paper R: 82.8, Paper mAP50: 90.2}
  - Name: yolov8n_widerperson
    In Collection: UAV-YOLOv8
    Config: configs/widerperson/yolov8n_widerperson.py
    Metadata: {Parameters: 3011417, Training Data: WiderPerson}
    Results:
      - Task: Object Detection
        Dataset: WiderPerson (as reported in Paper 1, table 7; not our result)
        Metrics: {Paper P: 87.1, Paper R: 82.2, Paper mAP50: 90.1}
  - Name: yolov8n_visdrone
    In Collection: UAV-YOLOv8
    Config: configs/yolov8n_visdrone.py
    Metadata: {Parameters: 3012782, Training Data: VisDrone2019-DET}
    Results:
      - Task: Object Detection
        Dataset: VisDrone2019-DET (as reported in Paper 1, table 2; not our result)
        Metrics: {Paper P: 46.8, Paper R: 35.0, Paper mAP50: 33.2, Paper mAP50-95: 20.7}
