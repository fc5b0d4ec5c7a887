# Our data, schedule and scoring, for a model that `_borrow_` takes from an upstream config.
_base_ = ["visdrone.py", "paper_recipe.py", "runtime.py"]

model = dict(data_preprocessor=dict(_delete_=True, type="FramePreprocessor"))
optim_wrapper = dict(precision="float32")  # Upstream's heads would compute coordinates in low precision.
