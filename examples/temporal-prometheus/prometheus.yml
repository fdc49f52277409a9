# The example's query needs no targets. Add your own here.
scrape_configs: []
