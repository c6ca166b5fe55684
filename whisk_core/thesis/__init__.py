"""The WHISK thesis and the two methods that it builds on, SPORK and Opinosis."""
