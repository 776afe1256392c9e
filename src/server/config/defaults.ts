// Apart from the rest of the configuration, so that `--help` can show them without loading the server.

export const DEFAULT_PORT = 8637;
export const DEFAULT_HOSTNAME = "127.0.0.1";
export const DEFAULT_DATA_DIR = "~/.chorus-data";
