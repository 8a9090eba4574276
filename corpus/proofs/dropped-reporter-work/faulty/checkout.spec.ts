import { test } from '@playwright/test';

test('pays by card', async () => {});
