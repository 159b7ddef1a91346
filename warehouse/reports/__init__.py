"""Things to hand on: the site, the TeX appendix, data exports and scheduled jobs."""
