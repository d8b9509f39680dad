"""What only the book uses: one folder for each paper."""
