"""REST, the WebSocket and the web app. It keeps no state."""
