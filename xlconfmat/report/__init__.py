"""What a report says, as values and their kinds. Writers give it a form."""
