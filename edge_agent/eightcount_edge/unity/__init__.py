"""The protocol of Esaki and Nagao's Unity client: requests over a WebSocket, poses over UDP. It has no sign-in."""
