"""A campaign: a report for each file or sheet, and an index."""

from xlconfmat.batch.campaign import evaluate_batch, run_campaign

__all__ = ["evaluate_batch", "run_campaign"]
