global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: whisk
    # Compose answers a service's name with the address of each of its containers, so scaling needs no change here.
    dns_sd_configs:
      - names: [preprocessor, clusterer, traverser, extractor, publisher]
        type: A
        port: 9460
        refresh_interval: 10s
