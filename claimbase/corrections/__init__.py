"""What people have corrected: the file that holds it, where each row points, and what it changes."""
