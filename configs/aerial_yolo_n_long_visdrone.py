# Aerial-YOLO-n for runs of hours, as the released weights were trained. See docs/weights.md.
_base_ = "aerial_yolo_n_visdrone.py"

# More crops of plain scenery: they slow early learning, and teach what is not an object.
_base_.train_dataloader.dataset.pipeline[0].update(on_object=0.8)
optim_wrapper = dict(optimizer=dict(lr=0.025, adamw_lr=0.007), nominal_batch_size=32)
default_hooks = dict(param_scheduler=dict(flat_share=0.2))
