apiVersion: v2
name: rebalancer
description: Moves pods to better places, and evicts only when it knows where they will land
version: 0.1.0
appVersion: 0.1.0
