"""What rules add once the model has said which numbers are claims: intervals, p-values, counts and best cases."""
