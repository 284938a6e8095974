"""Training and fine-tuning. `run.Run` carries out a `job.Job`."""
