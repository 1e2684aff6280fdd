repo:
  namespace: mpituner
  api: v2.0
