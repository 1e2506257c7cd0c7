"""The wizard in a browser: a page of plain files, and a small JSON API over the flow."""
