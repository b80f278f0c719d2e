"""How traces become the tables of a Timeline. Times are floats until here."""
