"""The linear SVM: trained with liblinear, and run as a product of matrices."""
