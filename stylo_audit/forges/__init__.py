"""What forges tell through their web APIs."""
