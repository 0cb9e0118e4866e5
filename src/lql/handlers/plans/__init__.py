"""Reading a plan: from the text of a file to the issues to create and the rows that update one."""
