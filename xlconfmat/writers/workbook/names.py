"""The defined names that several sheets share. They are English in every language."""

# What xlconfmat looks for when it reads one of its workbooks back.
READ_BACK = {
    "truth": "ConfmatTruth",
    "answer": "ConfmatPredicted",
    "id": "ConfmatId",
    "count": "ConfmatCount",
}
POSITIVE_CELL = "ConfmatPositive"
RULES_CELL = "ConfmatRules"

CLASS_LABELS = "Class_labels"
TRUTH_NUMBERS = "Truth_numbers"
ANSWER_NUMBERS = "Answer_numbers"
ROW_WEIGHTS = "Row_weights"
ROW_SCORES = "Row_scores"
Z_SCORE = "Z_score"
