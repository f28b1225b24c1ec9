"""The numbers of a sentence, and the rules that say which of them are claims."""
