"""Commands about projects, initiatives, documents, cycles, labels and teams."""
