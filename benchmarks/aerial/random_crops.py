_base_ = "dense_head.py"

_base_.train_dataloader.dataset.pipeline[0].update(on_object=0)
