import socket

from eightcount_service.ports import free_ports


def test_a_port_that_is_not_yet_in_use_is_given_out_once_and_can_be_served_on():
    ports = [port for _ in range(60) for port in free_ports(10)]
    assert len(set(ports)) == len(ports)
    for port in ports:
        socket.create_server(("127.0.0.1", port)).close()
