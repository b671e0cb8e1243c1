"""The running example: 38 photos, with TP 15, FP 7, FN 6 and TN 10 for `chat`."""

TRUTH = ["chat"] * 21 + ["chien"] * 17
PREDICTED = ["chat"] * 15 + ["chien"] * 6 + ["chat"] * 7 + ["chien"] * 10
