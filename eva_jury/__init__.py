"""Judge protein 1D-structure predictors."""
