"""CRNs driven by an ESM-2 protein language model. Most modules here import torch."""
