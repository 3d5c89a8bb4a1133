"""Critical random networks (Kinjo and Nishikawa 2005)."""
