"""What any kind of object can do: be selected, listed, viewed, totalled and written."""
