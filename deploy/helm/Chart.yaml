apiVersion: v2
name: eightcount
description: A practice coach for dance studios
type: application
version: 0.3.0
appVersion: 0.3.0
# For a preStop sleep with no shell.
kubeVersion: ">=1.30.0-0"
