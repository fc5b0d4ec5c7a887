# Paper 1's model, with a recipe that learns the demo's drawn scenes in a minute.
_base_ = "../darfcb_yolov8n_visdrone.py"

classes = ("car", "bus", "person")
imgsz = 160
batch_size = 8
max_epochs = 10

train_cfg = dict(val_interval=2)
optim_wrapper = dict(
    optimizer=dict(_delete_=True, type="AdamW", lr=0.003, weight_decay=0.01),
    nominal_batch_size="${batch_size}",
)
default_hooks = dict(param_scheduler=dict(warmup_epochs=1, warmup_bias_lr=None))
