"""Claims from plain text: numbers, then quantities, then ranges and lists, then the rules that judge them."""
