"""What is learnt from a depot's own records. Only `training` and `outlook_training` load scikit-learn."""
