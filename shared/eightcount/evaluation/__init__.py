"""How well each model agrees with a table of ratings, on dancers it has not seen."""
