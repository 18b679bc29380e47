"""The page on which a person confirms or corrects expected answers."""
