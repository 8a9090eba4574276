import path from 'node:path';

export const SHOPPER_STATE = path.join(__dirname, '..', '.auth', 'shopper.json');
