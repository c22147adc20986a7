"""`featurize --2d`: one vector for each text, with the paper's three families of features."""
