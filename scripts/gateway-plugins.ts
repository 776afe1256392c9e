export async function buildGatewayPlugins(_outDir: string): Promise<void> {}
