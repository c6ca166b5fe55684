apiVersion: 1
providers:
  - name: whisk
    type: file
    options: { path: /etc/grafana/dashboards }
